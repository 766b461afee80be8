import { sleep, systemClock } from "@/lib/common/clock";
import { messageOf } from "@/lib/common/words";
import { Stop } from "./exit";
import { say } from "./output/terminal";

/**
 * The main loop of a client that runs as a service. It calls `attempt` again and again. Each call resolves to a status
 * message, which is printed only when it differs from the last. Errors are printed in the same way, and retried. Only a
 * mistake in the client's own command line ends the loop.
 */
export async function keepTrying(
  attempt: () => Promise<string>,
  pauses: { afterSuccess: () => Promise<unknown>; afterFailure: number },
): Promise<never> {
  let lastMessage = "";
  for (;;) {
    const { message, pause } = await attempt().then(
      (words) => ({ message: words, pause: pauses.afterSuccess }),
      (error: unknown) => {
        // A usage error that has an HTTP status came from the server, and not from the command line.
        if (error instanceof Stop && error.why === "usage" && !("status" in error)) throw error;
        return { message: `${messageOf(error)} Trying again.`, pause: () => sleep(systemClock, pauses.afterFailure) };
      },
    );
    if (message !== lastMessage) say(message);
    lastMessage = message;
    await pause();
  }
}
