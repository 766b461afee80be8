// Puts the stand-in for Flux on a shell's PATH. One report runs `flux` a dozen times, and starting Node for each would
// cost more than all the rest of a spec. So `flux` is a shell script that asks this process for the answer.
import { once } from "node:events";
import fs from "node:fs";
import net, { type AddressInfo, type Socket } from "node:net";
import { runFlux } from "./flux-stand-in.cjs";
import type { Shell } from "./shell";

/** A call is the number of arguments, FLUX_URI and the arguments, each ended by a NUL. */
function answerCall(socket: Socket) {
  let heard = "";
  // A spec may kill the caller at any moment.
  socket.on("error", () => undefined);
  socket.setEncoding("utf8").on("data", (chunk) => {
    heard += chunk;
    const [count, folder, ...args] = heard.split("\0").slice(0, -1);
    if (folder === undefined || args.length < Number(count)) return;
    const { exitCode, output } = runFlux(folder, args);
    socket.end(`${exitCode}\n${output}`);
  });
}

const server = net.createServer(answerCall).listen(0, "127.0.0.1").unref();
await once(server, "listening");

const FLUX = String.raw`#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/${(server.address() as AddressInfo).port}
printf '%s\0' $# "$FLUX_URI" "$@" >&3
read -r code <&3
[ "$code" = 0 ] && exec cat <&3
cat <&3 >&2
exit 1
`;

/** Sets the stand-in's state, and may be called again to change it. Returns the variable that makes `flux` use it. */
export function standInFlux({ folder }: Shell, state: object = {}) {
  if (!fs.existsSync(`${folder}/flux`)) fs.writeFileSync(`${folder}/flux`, FLUX, { mode: 0o755 });
  fs.writeFileSync(`${folder}/flux.json`, JSON.stringify(state));
  return { FLUX_URI: folder };
}
