// Times and people in plain text, in the one form that the pages give them.
import { ACCOUNT_IN_TEXT, personText } from "./people";
import { TIME_IN_TEXT, timeIn } from "./times-in-text";

/** After a quote or an equals sign it is a command's argument, which must still work when it is pasted. */
const asWord = ({ source }: RegExp) => new RegExp(`(?<![^\\s(])${source}`, "g");
const [TIMES, ACCOUNTS] = [asWord(TIME_IN_TEXT), asWord(ACCOUNT_IN_TEXT)];

export const forReading = (text: string, timeText: (time: number) => string) =>
  text
    .replace(ACCOUNTS, personText)
    .replace(TIMES, (match) => (Number.isNaN(timeIn(match)) ? match : timeText(timeIn(match))));
