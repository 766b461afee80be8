import { ACCOUNT_IN_TEXT } from "@/lib/common/people";
import { Hostlist } from "./hostlist";
import { Person } from "./person";
import { Time } from "./time";

/** The server does not know the viewer's zone, and writes "2027-01-05 22:00 UTC". Kubernetes writes ISO 8601. */
const TIME = /\d{4}-\d\d-\d\d(?: \d\d:\d\d UTC|T\d\d:\d\d:\d\d(?:\.\d+)?Z)/;
const HOSTLIST = /\b[a-z][\w-]{0,62}\[[\d,-]+\]/;
const PARTS = new RegExp(`(${TIME.source}|${ACCOUNT_IN_TEXT.source}|${HOSTLIST.source})`);

function Part({ text, plain }: { text: string; plain?: boolean }) {
  if (ACCOUNT_IN_TEXT.test(text)) return <Person name={text} plain={plain} />;
  if (HOSTLIST.test(text)) return <Hostlist of={text} longest={plain ? Infinity : undefined} />;
  const time = Date.parse(text.replace(" ", "T").replace(" UTC", ":00Z"));
  return Number.isNaN(time) ? text : <Time at={time} />;
}

/** A sentence of the server's, with its times, people and hostlists drawn as everywhere else. `plain` takes no click. */
export const Prose = ({ text, plain }: { text: string; plain?: boolean }) =>
  text.split(PARTS).map((part, at) => (at % 2 === 0 ? part : <Part key={at} text={part} plain={plain} />));
