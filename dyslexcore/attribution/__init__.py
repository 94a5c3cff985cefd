"""Why a model gave the score that it gave."""
