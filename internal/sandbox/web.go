package sandbox

import "net/http"

func (g *GitHub) serveWeb(w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) }
