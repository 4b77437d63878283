"""Stable-Baselines3's PPO, with its exact curve beside that of the built-in PPO. It needs a running server."""

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback

import dynpg


class LogPolicy(BaseCallback):
    """Logs the policy of PPO or A2C before each rollout, and at the end. Train on `mdp.gymnasium()`."""

    def __init__(self, run: dynpg.Logger, seed: int | None = None) -> None:
        super().__init__()
        self.run, self.seed = run, seed

    def probabilities(self, observations: np.ndarray) -> torch.Tensor:
        policy = self.model.policy
        with torch.no_grad():
            return policy.get_distribution(policy.obs_to_tensor(observations)[0]).distribution.probs

    def _on_rollout_start(self) -> None:
        self.run.log(self.probabilities, interactions=self.model.num_timesteps, seed=self.seed)

    def _on_training_end(self) -> None:
        self._on_rollout_start()

    def _on_step(self) -> bool:
        return True


def main(interactions: int = 50_000, seeds: int = 3) -> dynpg.Experiment:
    client = dynpg.Client()
    mdp = client.generate("cart_pole", {"bins": 9}, gamma=0.99)
    shared = {"gradient": "sampled", "seeds": seeds, "stop": {"interactions": interactions}}
    experiment = client.sweep("Two PPOs", {"algorithm": ["ppo"]}, mdp=mdp, network={}, **shared)
    print(experiment.url)

    params = {"n_steps": 512, "learning_rate": 3e-4}
    with client.external(mdp, "sb3-ppo", params=params, experiment=experiment, **shared) as run:
        for seed in run.seeds:
            model = PPO("MlpPolicy", mdp.gymnasium(max_episode_steps=500), gamma=mdp.gamma, seed=seed, **params)
            model.learn(interactions, LogPolicy(run, seed))
    return experiment.wait()


if __name__ == "__main__":
    for job in main().jobs():
        print(repr(job))
