// The chat behind one Warren's webhook, with the ways in which it fails.
import type { Clock } from "@/lib/common/clock";
import { expandHostlist } from "@/lib/model/hostlists/hostlist";
import type { NewsLine } from "@/lib/server/monitoring/news-item";
import { PostFailure } from "@/lib/server/monitoring/webhook";
import type { History } from "../history";
import type { Site } from "../site";

export const CHAT_TROUBLES = [
  "refuses every post",
  "asks for a pause",
  "takes posts, and drops the connection",
  "takes posts, and does not answer",
  "neither takes posts nor answers",
] as const;

const RETRY_AFTER = 20_000;
const SENDER_GIVES_UP_AFTER = 30_000;

export type Post = { rabbits: string[]; text: string; at: number };

export class Chat {
  trouble: (typeof CHAT_TROUBLES)[number] | null = null;
  /** When a post last failed, as its sender saw it. */
  failedAt = -Infinity;
  /** Each line that has arrived. */
  readonly posts: Post[] = [];

  constructor(
    private readonly history: History,
    private readonly site: Site,
  ) {}

  about = (rabbit: string) => this.posts.filter(({ rabbits }) => rabbits.includes(rabbit));

  /**
   * Returns the function with which one Warren process posts. A new process cannot know of a Retry-After or an
   * unanswered post from before its start, so those are kept per process.
   */
  connect(clock: Clock) {
    const { time, dice, checks } = this.history;
    let pausedUntil = -Infinity;
    let unanswered = "";
    return (lines: NewsLine[]) =>
      new Promise<void>((resolve, reject) => {
        const { trouble } = this;
        const whole = JSON.stringify(lines);
        if (time.now < pausedUntil) checks.fail(13, `${this.site.name} posted again before the chat's Retry-After.`);
        if (whole === unanswered && time.now < this.failedAt + SENDER_GIVES_UP_AFTER)
          checks.fail(13, `${this.site.name} at once repeated a post that may have arrived.`);
        if (!trouble || trouble.startsWith("takes")) lines.forEach((line) => this.#take(line));
        const isSilent = trouble?.includes("answer") ?? false;
        const takes = isSilent ? SENDER_GIVES_UP_AFTER : dice.between(5, 200);
        unanswered = isSilent ? whole : "";
        if (!trouble) return void clock.after(takes, resolve);
        const retryAfter = trouble === "asks for a pause" ? RETRY_AFTER : undefined;
        this.failedAt = time.now + takes;
        pausedUntil = this.failedAt + (retryAfter ?? 0);
        const how = { retryAfter, unanswered: isSilent ? ("timed out" as const) : undefined };
        clock.after(takes, () => reject(new PostFailure(`it ${trouble}`, how)));
      });
  }

  #take({ text }: NewsLine) {
    const { time, tell } = this.history;
    const post = { rabbits: expandHostlist(/^(r\S+): /.exec(text)?.[1] ?? ""), text, at: time.now };
    tell(`${this.site.name} posts "${text}"`);
    this.site.checks.chat.posted(post);
    this.posts.push(post);
  }
}
