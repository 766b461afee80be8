// `warren check`: the server's own checks of its set-up, and a rehearsal of its start.
import { Api } from "@/lib/cluster/connection/api";
import { HttpCluster } from "@/lib/cluster/http-cluster";
import { findCluster } from "@/lib/cluster/connection/kubeconfig";

import { isRefusal } from "@/lib/common/refusal";
import { messageOf } from "@/lib/common/words";
import { webhookAt } from "@/lib/server/monitoring/webhook";
import type { LoadPages } from "@/lib/server/http/pages";
import { type SetUpCheck, checksOf, trying } from "@/lib/server/set-up/checks";
import type { Settings } from "@/lib/server/settings/settings";
import { folderOf } from "./choose-cluster";
import { rehearse } from "./rehearse";

type Piece = string | { text: string; tone: "red" | "green" };

type Options = {
  loadPages: LoadPages;
  postsToWebhook: boolean;
  /** Takes lines, each a list of pieces. */
  print: (lines: Piece[][]) => void;
};

/** Resolves to the exit code. */
export async function check(settings: Settings, env: NodeJS.Dict<string>, options: Options) {
  const { loadPages, postsToWebhook, print } = options;

  /** Prints the result, and resolves to whether it passed. */
  async function report(check: SetUpCheck): Promise<boolean> {
    const fault = await check
      .run()
      .catch((error: unknown) => ({ problem: "cannot tell", fix: `Cause: ${messageOf(error)}.` }));
    if (fault) print([[{ text: "FAILED  ", tone: "red" }, `${check.name}: Warren ${fault.problem}. ${fault.fix}`]]);
    else print([[{ text: "ok      ", tone: "green" }, check.name]]);
    return !fault;
  }

  const { webhookUrl, publicUrl = "" } = settings;
  if (postsToWebhook && !webhookUrl) throw new Error("--post-to-webhook needs --webhook-url.");
  const connection = settings.demo ? null : findCluster(settings, env);
  if (!connection)
    throw new Error("There is no cluster to check, so Warren would run the demo. Give --kubeconfig FILE.");
  const cluster = new HttpCluster(new Api(connection), settings.labelsByRabbit);
  const fix = "Check the kubeconfig's server, its credentials and HTTPS_PROXY.";
  if (!(await report(trying(`the connection to ${connection.server}`, () => cluster.ownName(), "cannot use it", fix))))
    return 1;

  async function readFleet() {
    const [storages, nodes] = await Promise.all([cluster.list("storages"), cluster.list("nodes")]);
    return { rabbits: storages.objects.map(({ key }) => key), nodes: nodes.objects };
  }
  const folder = folderOf(settings, connection, env);
  const checks = checksOf({ settings, cluster, folder, readFleet });
  if (webhookUrl && postsToWebhook) {
    const post = async () =>
      webhookAt(webhookUrl, { clusterName: settings.clusterName ?? connection.name, address: publicUrl })([
        { text: "This is a test from warren check." },
      ]);
    checks.push(trying("the webhook", post, "cannot post to it", "Check --webhook-url and HTTPS_PROXY."));
  }
  checks.push({
    name: "a trial start",
    run: () =>
      rehearse({ settings, connection, folder, loadPages }).then(
        () => null,
        (error: unknown) => {
          const isRecord = isRefusal(error) && error.code === "record-unavailable";
          const orElse = isRecord ? " If it is damaged, put a backup in its place." : "";
          return { problem: "would not start", fix: messageOf(error) + orElse };
        },
      ),
  });
  const passed = [];
  for (const one of checks) passed.push(await report(one));
  if (webhookUrl && !postsToWebhook) print([["The webhook was not tried. To post a test, add --post-to-webhook."]]);
  return Number(passed.includes(false));
}
