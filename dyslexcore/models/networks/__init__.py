"""The neural networks.

`architectures` has the LSTM and the CNN. The files `recommended*` train them under our protocol,
and `paper*` under the paper's. `additive*` is a third network. In each family, the file with the
bare name describes the models, and can be imported without loading torch.
"""
