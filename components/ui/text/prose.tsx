import { ACCOUNT_IN_TEXT } from "@/lib/common/people";
import { TIME_IN_TEXT, timeIn } from "@/lib/common/times-in-text";
import { Hostlist } from "./hostlist";
import { Person } from "./person";
import { Time } from "./time";
import { unbroken } from "./unbroken";

const HOSTLIST = /\b[a-z][\w-]{0,62}\[[\d,-]+\]/;
/** Such as a pod's or a Workflow's name, which a browser would break at a hyphen. */
const HYPHENATED = /\b\w{1,63}(?:-\w{1,63}){1,12}/;
const PARTS = new RegExp(`(${TIME_IN_TEXT.source}|${ACCOUNT_IN_TEXT.source}|${HOSTLIST.source}|${HYPHENATED.source})`);

function Part({ text, plain }: { text: string; plain?: boolean }) {
  if (ACCOUNT_IN_TEXT.test(text)) return <Person name={text} plain={plain} />;
  if (HOSTLIST.test(text)) return <Hostlist of={text} longest={plain ? Infinity : undefined} />;
  const time = TIME_IN_TEXT.test(text) ? timeIn(text) : NaN;
  return Number.isNaN(time) ? <span className={unbroken(text)}>{text}</span> : <Time at={time} />;
}

/**
 * Text from the server, with the times, service accounts and hostlists in it drawn by their own components. With
 * `plain` it contains no button, for use inside a link or a button.
 */
export const Prose = ({ text, plain }: { text: string; plain?: boolean }) =>
  text.split(PARTS).map((part, at) => (at % 2 === 0 ? part : <Part key={at} text={part} plain={plain} />));
