import { sleep, systemClock } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import { Stop } from "./exit";
import { say } from "./output/terminal";

/**
 * For a client that runs as a service. It takes one turn after another, and says how it goes whenever that changes. Only a
 * fault in its own command line ends it. `turn` resolves to what there is to say.
 */
export async function keepTrying(
  turn: () => Promise<string>,
  rests: { afterSuccess: () => Promise<unknown>; afterFailure: number },
): Promise<never> {
  for (let said = ""; ;) {
    const [news, rest] = await turn().then(
      (words) => [words, rests.afterSuccess] as const,
      (error: unknown) => {
        if (error instanceof Stop && error.why === "usage" && !("status" in error)) throw error;
        return [`${messageOf(error)} Trying again.`, () => sleep(systemClock, rests.afterFailure)] as const;
      },
    );
    if (news !== said) say(news);
    said = news;
    await rest();
  }
}
