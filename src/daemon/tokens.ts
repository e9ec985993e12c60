/** Injection tokens for values that are not classes. The core's own are in `core/ports.ts`. */
export const Tokens = {
  config: Symbol('Config'),
  container: Symbol('Container'),
  socketPath: Symbol('SocketPath'),
} as const;
