import { once } from 'node:events';
import net from 'node:net';

export interface Address {
  host: string;
  port: number;
}

/** Where a program on this machine reaches a server that listens here. */
export function localUrl({ host, port }: Address): string {
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${net.isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

/** Tries the address before anything slow starts. Answers the port, which the system picks for 0. */
export async function usablePort({ host, port }: Address): Promise<number> {
  const server = net.createServer((socket) => socket.destroy());
  try {
    await once(server.listen(port, host), 'listening');
    return (server.address() as net.AddressInfo).port;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE')
      throw new Error(`Port ${port} is taken by another program; stop it, or choose another with --port.`);
    if (code === 'EACCES')
      throw new Error(`This user may not listen on port ${port}; choose one above 1023 with --port.`);
    throw new Error(`${host} is not an address of this machine; choose another with --host.`);
  } finally {
    await new Promise((resolve) => server.close(resolve));
  }
}
