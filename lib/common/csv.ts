import { stringify } from "csv-stringify/sync";

/**
 * Puts a quote before anything that a spreadsheet could run as a formula. That includes text after a semicolon, tab or
 * line break: in locales that separate by semicolons, a spreadsheet starts a new cell there even inside quotes.
 */
const defuse = (text: string) => text.replaceAll(/(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");

/** CSV that is safe to open in a spreadsheet. With a header, it begins with a byte order mark, so Excel reads UTF-8. */
export const toCsv = (rows: object[], columns: string[] | undefined, header = true) =>
  stringify(rows, {
    columns,
    header,
    bom: header,
    escape_formulas: true,
    cast: { boolean: String, string: defuse, object: (value) => defuse(JSON.stringify(value)) },
  });
