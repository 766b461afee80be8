/** A reply that a browser saves as a file. */
export const download = (file: string, type: string, body: BodyInit) =>
  new Response(body, { headers: { "content-type": type, "content-disposition": `attachment; filename="${file}"` } });

export const CSV = "text/csv; charset=utf-8";
