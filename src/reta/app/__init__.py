"""`reta app`: the library in a browser. The server only routes; `work/` runs in its workers."""
