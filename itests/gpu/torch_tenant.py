"""Holds 8 GiB of weights on a GPU, waits for SIGUSR1, and says whether they still give the same answer."""

import signal

# Blocked before PyTorch starts threads, any of which the signal would otherwise end the process in.
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

import torch  # noqa: E402

model = torch.nn.Sequential(*(torch.nn.Linear(8192, 8192, device="cuda") for _ in range(32)))
question = torch.rand(16, 8192, device="cuda")
answer = model(question).cpu()
print("ready", flush=True)
signal.sigwait([signal.SIGUSR1])
print("kept" if answer.any() and torch.equal(answer, model(question).cpu()) else "lost")
