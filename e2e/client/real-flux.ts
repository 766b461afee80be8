import fs from "node:fs";
import { compressHostlist } from "@/lib/model/hostlists/hostlist";

/** A line of sh that starts a Flux with these hosts, prints its URI, and ends with its standard input. */
export function realFluxLine(folder: string, hosts: string[]) {
  const [hostlist, config] = [compressHostlist(hosts), `${folder}/flux.toml`];
  const resources = `[resource]\nnoverify = true\nnorestrict = true\n[[resource.config]]\nhosts = "${hostlist}"\ncores = "0"\n`;
  fs.writeFileSync(config, `${resources}[policy.limits]\nduration = "1.5h"\n`);
  return `flux start --test-size=${hosts.length} --test-hosts='${hostlist}' -o,--config-path=${config} sh -c 'echo $FLUX_URI; cat'`;
}
