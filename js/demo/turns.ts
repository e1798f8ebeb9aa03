let lastTurn: Promise<unknown> = Promise.resolve();

/** Runs a task after all earlier ones, so that nothing else uses the GPU while it is measured. */
export function takeTurn<Result>(task: () => Promise<Result>): Promise<Result> {
  const turn = lastTurn.then(task, task);
  lastTurn = turn;
  return turn;
}
