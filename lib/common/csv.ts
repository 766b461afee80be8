import { stringify } from "csv-stringify/sync";

/** Where the list separator is a semicolon, a spreadsheet starts a cell after each one, whatever the quotes say. */
const defuse = (text: string) => text.replaceAll(/(^|[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");

/** The byte order mark makes Excel read UTF-8. What would start a formula gets a leading quote. */
export const toCsv = (rows: object[], columns: string[] | undefined, header = true) =>
  stringify(rows, {
    columns,
    header,
    bom: header,
    escape_formulas: true,
    cast: { boolean: String, string: defuse, object: (value) => defuse(JSON.stringify(value)) },
  });
