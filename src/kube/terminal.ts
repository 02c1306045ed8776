/** While an exec plugin may be asking the user something, nothing else should draw on the terminal. */
export const runningPlugins = new Set<object>();
