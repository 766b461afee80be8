import { plural } from "@/lib/common/words";
import { Time } from "../ui/time";
import type { Terms } from "./terms";

/** Null is how a reply says that a term was not given. */
type Given = { [Name in keyof Terms]?: Terms[Name] | null };

export const hasTerms = ({ notBefore, window, dueBy, atOnce }: Given) =>
  Boolean(notBefore ?? window ?? dueBy ?? atOnce);

export function TermsInWords({ terms }: { terms: Given }) {
  const { notBefore, window, dueBy, atOnce, workEnds, expectFirmware, expectReboot, healthyFor, stopAfter, firstWave } =
    terms;
  return (
    <>
      {notBefore && (
        <>
          The start time is <Time at={notBefore} as="expected" />.{" "}
        </>
      )}
      {window && `Rabbits go out only during ${window}. `}
      {dueBy && (
        <>
          The due time is <Time at={dueBy} as="expected" />.{" "}
        </>
      )}
      {atOnce &&
        `It takes ${plural(atOnce, "rabbit")} at a time${firstWave && firstWave !== atOnce ? `, after a first wave of ${firstWave}` : ""}. `}
      {terms.run && `A worker runs the command ${terms.run} for each. `}
      {workEnds &&
        !terms.run &&
        `The work ends when ${workEnds === "reboot" ? "the rabbit has rebooted" : "someone reports it"}. `}
      {expectFirmware && `Every drive must then have firmware ${expectFirmware}. `}
      {healthyFor && `It must ${expectReboot ? "have been power-cycled, and " : ""}stay well for ${healthyFor}. `}
      {stopAfter && `It pauses after ${plural(stopAfter, "failure")}.`}
    </>
  );
}
