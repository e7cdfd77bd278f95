/** A program that prints a flat loss and waits for input. Its training loop lacks `step()`, and is only parsed. */
export const NO_STEP_PROGRAM = `def train(model, loader):
    import torch
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for batch in loader:
        optimizer.zero_grad()
        model(batch).backward()


for step in range(20):
    print(f"step {step} loss 0.69", flush=True)
input()
`;

export const STEPPING_PROGRAM = NO_STEP_PROGRAM.replace(".backward()", ".backward()\n        optimizer.step()");
