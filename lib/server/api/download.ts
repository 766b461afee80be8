/** A reply that a browser saves as a file. Its content type is the one that its endpoint declares. */
export const download = (file: string, body: BodyInit) =>
  new Response(body, { headers: { "content-disposition": `attachment; filename="${file}"` } });

export const CSV = "text/csv; charset=utf-8";
