// Loaded into the controller with --expose-gc. On SIGUSR2 it prints the size of the heap after a full collection.
process.on('SIGUSR2', () => {
  for (let i = 0; i < 3; i++) globalThis.gc();
  console.error(JSON.stringify({ liveHeapMiB: process.memoryUsage().heapUsed / 2 ** 20 }));
});
