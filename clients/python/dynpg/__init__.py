"""A client for the dynpg experiment server. Start with `Client`."""

from .client import Client
from .comparisons import Comparison
from .errors import ApiError, Error, JobError, JobWarning, ModelError, SettingsError, UnreachableError
from .external import Logger
from .jobs import Experiment, Job
from .mdps import Mdp
from .networks import Network
from .playback import Playback, Returns
from .policies import Evaluation, Policy, Solution
from .rankings import Ranking
from .specs import generated, method
from .tables import Table

__all__ = [
    "ApiError",
    "Client",
    "Comparison",
    "Error",
    "Evaluation",
    "Experiment",
    "Job",
    "JobError",
    "JobWarning",
    "Logger",
    "Mdp",
    "ModelError",
    "Network",
    "Playback",
    "Policy",
    "Ranking",
    "Returns",
    "SettingsError",
    "Solution",
    "Table",
    "UnreachableError",
    "generated",
    "method",
]
