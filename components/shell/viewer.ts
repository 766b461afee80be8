import { createContext } from "react";

/** The name of whoever is signed in, as the record writes it. */
export const Viewer = createContext("");
