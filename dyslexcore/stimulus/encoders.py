"""Reduce BERT's vectors to 20 numbers. Both encoders are affine: a weight and a bias."""

import numpy as np
import pandas as pd

SIZE = 20
EPOCHS, BATCH_SIZE = 30, 64


def fit_pca(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from sklearn.decomposition import PCA

    pca = PCA(min(SIZE, *vectors.shape), svd_solver="covariance_eigh").fit(vectors.astype(float))
    return pca.components_.T, -pca.mean_ @ pca.components_.T


def mean_differences(measures: np.ndarray, words: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    """Return (dyslexic mean - control mean) / control SD for each word, or NaN if undefined."""
    table = pd.DataFrame(measures, dtype=float)
    dyslexic, controls = (table[labels == k].groupby(words[labels == k]) for k in (1, 0))
    deviation = controls.std()
    differences = (dyslexic.mean() - controls.mean()) / deviation.where(deviation > 1e-6)
    return differences.dropna(how="all")


def fit_mean_difference(
    vectors: np.ndarray, targets: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Learn `targets` through one hidden layer, and return that layer before its ReLU."""
    import torch
    from torch import nn

    inputs, wanted = torch.tensor(vectors), torch.tensor(np.nan_to_num(targets, nan=0)).float()
    defined = torch.tensor(~np.isnan(targets)).float()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        encoder = nn.Linear(inputs.shape[1], SIZE)
        network = nn.Sequential(encoder, nn.ReLU(), nn.Linear(SIZE, wanted.shape[1]))
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(inputs)).split(BATCH_SIZE):
                errors = (network(inputs[batch]) - wanted[batch]) ** 2 * defined[batch]
                optimiser.zero_grad()
                (errors.sum() / defined[batch].sum()).backward()
                optimiser.step()
    return encoder.weight.detach().numpy().T, encoder.bias.detach().numpy()
