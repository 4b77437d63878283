"""Policy mirror ascent in NumPy, with its exact curve beside DynPG's. It needs a running server."""

import numpy as np

import dynpg

client = dynpg.Client()
mdp = client.generate("frozen_lake", gamma=0.95)
experiment = client.sweep("Mirror ascent against DynPG", {"algorithm": ["dynpg"]}, mdp=mdp)
print(experiment.url)

P, R = mdp.arrays()
for eta in (1, 10):
    policy = np.full(R.shape, 1 / R.shape[1])
    with client.external(mdp, "mirror-ascent", params={"eta": eta}, experiment=experiment) as run:
        for step in range(500):
            run.log(policy, steps=step)
            chain, rewards = np.einsum("sa,ast->st", policy, P), (policy * R).sum(axis=1)
            V = np.linalg.solve(np.eye(len(R)) - mdp.gamma * chain, rewards)
            policy *= np.exp(eta * (R + mdp.gamma * (P @ V).T - V[:, None]))
            policy /= policy.sum(axis=1, keepdims=True)

for job in experiment.wait().jobs():
    print(repr(job))
