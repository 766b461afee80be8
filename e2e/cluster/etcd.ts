// Changes a test cluster's objects straight in etcd. That takes a fraction of the time that the API server needs, and
// heeds no finalizer. The API server's watches see each change.
import { DWS, NNF } from "@/lib/demo/catalog";
import { timestamp } from "@/lib/demo/timestamps";

/** The kinds that specs make, as etcd names them. Namespaces are left alone, as the API server needs some of them. */
const FOLDERS = [
  DWS,
  NNF,
  "minions",
  "pods",
  "events",
  "leases",
  "poddisruptionbudgets",
  "serviceaccounts",
  "daemonsets",
  "controllerrevisions",
  "deployments",
  "replicasets",
  "statefulsets",
  "cronjobs",
  "jobs",
];

/** etcd takes keys and values in base64. "0" is the character after "/", so each range is one whole folder. */
const RANGES = FOLDERS.map((folder) => ({
  key: btoa(`/registry/${folder}/`),
  range_end: btoa(`/registry/${folder}0`),
}));

const ANY_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;

type Stored = { key: string; value: string };
type Reply = { header: { revision: string }; responses?: { response_range: { kvs?: Stored[] } }[] };

/** It expects the API server to store its objects as JSON. */
export class Etcd {
  #emptiedAt: string | undefined;
  readonly #scenes = new Map<string, Stored[]>();

  constructor(private readonly url: string) {}

  async #transact(requests: object[]) {
    const reply = await fetch(`${this.url}/v3/kv/txn`, { method: "POST", body: JSON.stringify({ success: requests }) });
    if (!reply.ok) throw new Error(`etcd refused a transaction: ${await reply.text()}`);
    return (await reply.json()) as Reply;
  }

  async empty() {
    const { header } = await this.#transact(RANGES.map((range) => ({ request_delete_range: range })));
    this.#emptiedAt = header.revision;
  }

  /**
   * Most specs begin with the same few rabbits. The first time, `build` makes them through the API server. After that,
   * what the API server stored is put back, with every time in it set to now. If anything has been written since the
   * cluster was emptied, the result could differ, so `build` runs as usual.
   */
  async buildOrRecall(scene: string, build: () => Promise<unknown>) {
    const isUntouched = (await this.#transact([])).header.revision === this.#emptiedAt;
    const known = isUntouched && this.#scenes.get(scene);
    if (known) {
      const now = timestamp();
      const renewed = known.map(({ key, value }) => ({ key, value: btoa(atob(value).replaceAll(ANY_TIME, now)) }));
      await this.#transact(renewed.map((object) => ({ request_put: object })));
      return;
    }
    await build();
    if (!isUntouched) return;
    const { responses = [] } = await this.#transact(RANGES.map((range) => ({ request_range: range })));
    this.#scenes.set(
      scene,
      responses.flatMap(({ response_range }) => response_range.kvs ?? []),
    );
  }
}
