"""The built-in models by name, each with its class's path within this package.

A new model is a class, and a line here. Imports nothing; `lookup.built_in` builds the models.
"""

MODELS = {
    "lstm": "networks.recommended.LSTM",
    "cnn": "networks.recommended.CNN",
    "svm": "tabular.svm.SVM",
    "norms": "norms.linear.Norms",
    "speed": "tabular.baselines.ReadingSpeed",
    "facts": "tabular.baselines.Facts",
    "additive": "networks.additive.Additive",
    "forest": "tabular.classifiers.Forest",
    "logistic": "tabular.classifiers.Logistic",
    "boosting": "tabular.classifiers.Boosting",
}
PAPER_MODELS = MODELS | {
    "lstm": "networks.paper.PaperLSTM",
    "cnn": "networks.paper.PaperCNN",
    "norms": "norms.linear.PaperNorms",
}
DEFAULT_MODEL = "lstm"
BASELINE = "speed"
WITHOUT_GAZE = "facts"
FOR_OWN_FEATURES = "logistic"
# What the demo trains, and what the Train page starts with. The others are the further models.
USUAL = ("lstm", "cnn", "svm", "norms", "speed")
