// Who really took each rabbit out, when and why, and what the API server's audit log shows of that.
import type { Json } from "../world/objects";
import { EPOCH, type Time } from "../world/time";
import type { World } from "../world/world";

/** Whoever is behind a write. `manager` and `user` are all that the API server knows of them. */
export type Author = {
  manager: string;
  user: string;
  by: string;
  via: string;
  origin: "person" | "rule" | "flux";
  /** When they set about it, where that was before the write. */
  beganAt?: number;
  /** For a write of Warren's: which one made it, and when its person confirmed the request. */
  asked?: { of: string; at: number };
  /** A restore that keeps a drained rabbit disabled only carries the drain on. */
  carriesOnDrain?: boolean;
};

export type Flag = "disable" | "drain" | "offline";

export type Act = {
  rabbit: string;
  flag: Flag;
  /** Null for going offline. */
  author: Author | null;
  at: number;
  until: number | null;
  /** The flag was set already. */
  isRepeat: boolean;
};

export type Words = { rabbit: string; flag: Flag; text: string; author: Author; at: number };

export const withTool = (manager: string, user: string, via = manager): Author => ({
  manager,
  user,
  by: user,
  via,
  origin: via === "Flux" ? "flux" : "person",
});

const logTime = (time: number) => new Date(EPOCH + time).toISOString();

export class Acts {
  readonly all: Act[] = [];
  readonly words: Words[] = [];
  /** It was begun long before the history. */
  readonly log = [JSON.stringify({ stageTimestamp: logTime(-86_400_000) })];
  onAct = (_act: Act) => {};
  onUndone = (_act: Act) => {};
  onLogged = () => {};

  constructor(
    private readonly world: World,
    private readonly time: Time,
  ) {}

  inForce = (rabbit: string, flag: Flag) =>
    this.all.filter((act) => act.rabbit === rabbit && act.flag === flag && act.until === null);

  /** After any change. `patch` is the request that made it. */
  update(rabbit: string, author?: Author, patch?: Json) {
    const { world, time } = this;
    const flags = {
      disable: world.isDisabled(rabbit),
      drain: world.hasDrain(rabbit),
      offline: Boolean(world.node(rabbit)) && !world.isUp(rabbit),
    };
    for (const [flag, isSet] of Object.entries(flags) as [Flag, boolean][]) {
      const open = this.inForce(rabbit, flag);
      for (const act of isSet ? [] : open) {
        act.until = time.now;
        this.onUndone(act);
      }
      const isRepeat = open.length > 0;
      if (isSet && (!isRepeat || (flag === "disable" && patch?.spec?.state))) {
        this.all.push({ rabbit, flag, author: author ?? null, at: time.now, until: null, isRepeat });
        this.onAct(this.all.at(-1));
      }
      const text = patch?.metadata?.annotations?.[`${flag}_reason`];
      if (text) this.words.push({ rabbit, flag, text, author, at: time.now });
    }
  }

  logRequest(resource: string, name: string, requestObject: Json, { manager, user }: Author) {
    const time = logTime(this.time.now);
    this.log.push(
      JSON.stringify({
        stage: "ResponseComplete",
        verb: "patch",
        requestURI: `/${resource}/${name}?fieldManager=${manager}`,
        user: { username: user },
        objectRef: { resource, name },
        responseStatus: { code: 200 },
        requestObject,
        requestReceivedTimestamp: time,
        stageTimestamp: time,
      }),
    );
    this.onLogged();
  }
}
