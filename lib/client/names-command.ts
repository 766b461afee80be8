/** Whether a command follows the client's own options. The server takes only flags, and shares some of these. */
export function namesCommand([first, ...rest]: string[]): boolean {
  if (first === undefined) return false;
  if (/^--(server|kubeconfig|context)$/.test(first)) return namesCommand(rest.slice(1));
  if (/^--((server|kubeconfig|context)=|allow-plain-http$)/.test(first)) return namesCommand(rest);
  return !/^(-|(true|false|yes|no|on|off|0|1)$)/i.test(first);
}
