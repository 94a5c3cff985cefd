import dataclasses

import numpy as np
import pytest
import torch

from dyslexcore.models.lookup import built_in
from dyslexcore.models.networks.inputs import fit_inputs
from dyslexcore.models.networks.paper_network import Feeder
from dyslexcore.models.networks.paper_plan import Member, Stopping
from dyslexcore.models.networks.paper_trainer import Trainer
from tests.models.networks.oracles import PLAIN
from tests.support import untuned

NETWORKS = {name: built_in(name, "paper").network for name in ("lstm", "cnn")}
ARCHITECTURES = [
    ("lstm", {"hidden_size": 10}),
    ("cnn", {}),
    ("cnn", {"pooling_1": "average", "kernel_1": 5}),
    ("cnn", {"pooling_2": "average", "kernel_2": 3}),
]


def members_of(sequences, *pairs):
    fold = sequences.subjects % 5
    members = []
    for number, pair in pairs:
        train = np.flatnonzero(~np.isin(fold, pair))
        validations = tuple(np.flatnonzero(fold == own) for own in pair)
        members.append(Member(train, validations, fit_inputs(sequences, train), number))
    return members


def trainer(kind, sequences, members, **changes):
    settings = untuned(kind) | {"batch_size": 8, "learning_rate": 0.01} | changes
    return Trainer(NETWORKS[kind], settings, sequences, members, seed=(0, 0), dtype=torch.float64)


@pytest.mark.parametrize(("kind", "changes"), ARCHITECTURES)
@pytest.mark.parametrize("lengths", [[[1, 2, 7], [11, 3, 4]], [[1], [1]]])
def test_outputs_and_gradients_match_torch_nn_whatever_the_padding(kind, changes, lengths):
    settings, rng = untuned(kind) | changes, np.random.default_rng(0)
    network, lengths = NETWORKS[kind](settings, 4), torch.tensor(lengths)
    parameters = torch.tensor(np.stack([network.initial(rng) for _ in lengths])).requires_grad_()
    inputs = torch.tensor(rng.normal(size=(2, 4, lengths.max(), lengths.shape[1])))
    inputs.requires_grad_()
    mask = (torch.arange(lengths.max()).view(-1, 1) < lengths[:, None, None]).double()

    ours = network(parameters, inputs, mask)
    weights = network.unpack(parameters)
    plain = torch.stack(
        [
            PLAIN[kind](settings, {n: w[m] for n, w in weights.items()}, inputs[m, :, :length, s])
            for (m, s), length in np.ndenumerate(lengths)
        ]
    ).view_as(ours)

    torch.testing.assert_close(ours, plain)
    upstream = torch.tensor(rng.normal(size=ours.shape))
    torch.testing.assert_close(
        *(torch.autograd.grad(out, (parameters, inputs), upstream) for out in (ours, plain))
    )


@pytest.mark.parametrize(("kind", "changes"), ARCHITECTURES[:3])
def test_a_member_trains_as_it_would_alone(kind, changes, sequences):
    members = members_of(sequences, (1, (0, 1)), (2, (2, 4)), (3, (3,)))
    stopping = Stopping(patience=2, fewest=2, most=8)
    together = trainer(kind, sequences, members, **changes).fit(stopping)
    alone = [
        trainer(kind, sequences, [dataclasses.replace(member, validations=(one,))], **changes).fit(
            stopping
        )[0]
        for member in members
        for one in member.validations
    ]
    assert len({rule.stopped_at for rule in together}) > 1
    for batched, single in zip(together, alone, strict=True):
        assert (batched.epoch, batched.stopped_at) == (single.epoch, single.stopped_at)
        np.testing.assert_allclose(batched.parameters, single.parameters, atol=1e-7)


@pytest.mark.parametrize("kind", NETWORKS)
def test_training_follows_torch_adam_on_cross_entropy(kind, sequences):
    (member,) = members_of(sequences, (1, (0, 1, 2)))
    ours = trainer(kind, sequences, [member], batch_size=128, dropout=0, hidden_size=10)
    parameters = ours.parameters.clone().requires_grad_()
    optimiser = torch.optim.Adam([parameters], lr=0.01)
    batch = ours.feeder.batch(np.array([0]), member.train[None])
    labels = torch.tensor(sequences.labels[member.train]).double()[None]
    for epoch in range(1, 4):
        ours.train_epoch(epoch)
        optimiser.zero_grad()
        torch.nn.BCEWithLogitsLoss()(ours.network(parameters, *batch), labels).backward()
        optimiser.step()
    torch.testing.assert_close(ours.parameters, parameters, atol=1e-6, rtol=0)


def test_stopping_waits_ten_epochs_and_restores_the_best(sequences):
    members = members_of(sequences, (1, (0,)))
    (rule,) = trainer("cnn", sequences, members).fit(Stopping())
    assert rule.stopped_at == max(rule.epoch + 10, 15)
    again = trainer("cnn", sequences, members)
    for epoch in range(1, rule.epoch + 1):
        again.train_epoch(epoch)
    np.testing.assert_array_equal(again.parameters[0], rule.parameters)


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_member_that_diverges_spoils_no_other(kind, sequences):
    members = members_of(sequences, (1, (0,)), (2, (1,)))
    both = trainer(kind, sequences, members)
    both.parameters[0] = torch.nan
    broken, sound = both.fit(Stopping(most=2))
    assert broken.diverged and broken.parameters is None
    (alone,) = trainer(kind, sequences, members[1:]).fit(Stopping(most=2))
    np.testing.assert_allclose(sound.parameters, alone.parameters, atol=1e-8)


def test_skipped_unrecorded_and_padding_stay_apart(sequences):
    everything = np.arange(len(sequences.starts))
    fitted = fit_inputs(sequences, everything)
    inputs, mask = Feeder(sequences, [fitted]).batch(np.array([0]), everything[None])
    words = inputs[0].permute(2, 1, 0)[mask[0, 0].T == 1].numpy()
    assert len(words) == len(sequences.values)
    skipped = words[~sequences.fixated]
    zeros_scaled = np.broadcast_to(-fitted["mean"] * fitted["scale"], skipped.shape)
    np.testing.assert_allclose(skipped, zeros_scaled, rtol=1e-5)
    unrecorded = np.isnan(sequences.values) & sequences.fixated[:, None]
    assert unrecorded.any() and not words[unrecorded].any()


def test_gradients_hold_with_dropout():
    network, rng = NETWORKS["cnn"](untuned("cnn"), 2), np.random.default_rng(0)
    parameters = torch.tensor(network.initial(rng))[None].requires_grad_()
    inputs = torch.tensor(rng.normal(size=(1, 2, 5, 3))).requires_grad_()
    kept = torch.tensor(rng.choice([0, 1 / 0.7], (1, 20, 3)))
    mask = torch.ones(1, 1, 5, 3).double()
    assert torch.autograd.gradcheck(
        lambda *both: network(*both, mask, kept), (parameters, inputs), fast_mode=True
    )


@pytest.mark.parametrize("kind", NETWORKS)
def test_training_keeps_every_tensor_on_its_device(kind, sequences):
    """The meta device refuses CPU tensors as a GPU does, and needs no hardware."""
    members = members_of(sequences, (1, (0, 1)), (2, (2, 4)))
    remote = Trainer(NETWORKS[kind], untuned(kind), sequences, members, seed=(0, 0), device="meta")
    remote.train_epoch(1)
    assert remote.parameters.is_meta
