/**
 * Whether the arguments are a command of the client (`--context x status`) and not flags for the server (`--context x
 * --demo`). The client's global options are skipped first, since the server has some of the same names. A word such as
 * "true" is the value of a switch, and not a command.
 */
export function namesCommand([first, ...rest]: string[]): boolean {
  if (first === undefined) return false;
  if (/^--(server|kubeconfig|context)$/.test(first)) return namesCommand(rest.slice(1));
  if (/^--((server|kubeconfig|context)=|allow-plain-http$)/.test(first)) return namesCommand(rest);
  return !/^(-|(true|false|yes|no|on|off|0|1)$)/i.test(first);
}
