export default {
  testEnvironment: 'node',
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  extensionsToTreatAsEsm: ['.ts'],
  transform: {
    '\\.ts$': [
      'ts-jest',
      { useESM: true, diagnostics: false, tsconfig: { module: 'esnext', target: 'es2023', esModuleInterop: true } },
    ],
  },
  globalSetup: '<rootDir>/test/support/before-all.mjs',
  setupFilesAfterEnv: ['<rootDir>/test/support/before-file.ts'],
  testTimeout: 180_000,
  // Most of a test's time is spent waiting for a server, so there are more workers than a small machine has cores.
  maxWorkers: 3,
};
