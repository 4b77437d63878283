"""A client for the dynpg experiment server. Start with `Client`."""

from .client import Client
from .errors import ApiError, Error, JobError, JobWarning, ModelError, SettingsError, UnreachableError
from .policies import Evaluation, Policy, Solution
from .records import Experiment, Job, Mdp
from .tables import Table

__all__ = [
    "ApiError",
    "Client",
    "Error",
    "Evaluation",
    "Experiment",
    "Job",
    "JobError",
    "JobWarning",
    "Mdp",
    "ModelError",
    "Policy",
    "SettingsError",
    "Solution",
    "Table",
    "UnreachableError",
]
