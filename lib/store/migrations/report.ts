export const REPORT_TABLES = "";
