const tasks = [];

/** Runs after the current test, latest first. */
export function afterTest(task) {
  tasks.push(task);
}

export async function cleanUp() {
  for (const task of tasks.splice(0).reverse()) await task();
}

export const mochaHooks = { afterEach: cleanUp };
