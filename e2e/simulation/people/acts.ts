// The true record of who took each rabbit out, when and why, with which check 18 compares Warren's outages. It also
// writes the API server's audit log.
import type { Json } from "../world/objects";
import { EPOCH, type Time } from "../world/time";
import type { World } from "../world/world";

/**
 * Who is behind a write. The API server knows only `manager` (the field manager) and `user`. `by` and `via` are the
 * person and the tool that Warren should name.
 */
export type Author = {
  manager: string;
  user: string;
  by: string;
  via: string;
  origin: "person" | "rule" | "flux";
  /** When they decided on the write, if that was before it was applied. */
  beganAt?: number;
  /** For a write of Warren's: which Warren made it, and when the request was confirmed. */
  asked?: { of: string; at: number };
  /** The write is a restore's disable, which keeps a drained rabbit from Flux. It continues the drain's outage. */
  carriesOnDrain?: boolean;
};

export type Flag = "disable" | "drain" | "offline";

/** One disable, drain or loss of power, from when it happened until it was undone. */
export type Act = {
  rabbit: string;
  flag: Flag;
  /** Null for going offline. */
  author: Author | null;
  at: number;
  until: number | null;
  /** It is a disable of a rabbit that was disabled already. */
  isRepeat: boolean;
};

/** A reason that someone wrote in the Storage's annotations. */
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
  /** The API server's audit log. Its first line is a day old, so that Warren sees it as covering the whole history. */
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

  /** Called after any change to the rabbit. `patch` is the request that made the change. */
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
