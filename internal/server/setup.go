package server

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"

	"heed/internal/address"
	"heed/internal/github"
	"heed/internal/setup"
	"heed/internal/store"
)

// setUp offers set-up until an App's credentials are stored, or ctx ends.
func setUp(ctx context.Context, opts Options, answer func(*http.ServeMux)) (Credentials, error) {
	settings, console := opts.Settings, cmp.Or(opts.Console, io.Discard)
	if err := checkStorage(ctx, opts); err != nil {
		return Credentials{}, err
	}
	kept := make(chan Credentials, 1)
	flow := setup.Open(setup.Options{
		URL: settings.URL, GitHub: settings.Credentials.GitHub(), Transport: opts.Transport, Log: opts.Log,
		Keep: func(app github.Registration, site address.GitHub) error {
			switch stored, err := storedCredentials(settings.DataDir); {
			case err != nil:
				return err
			case stored.Present():
				return fmt.Errorf("another Heed has set up %s in %s meanwhile", stored, settings.DataDir)
			}
			credentials := Credentials{
				AppID: app.ID, PrivateKey: app.PrivateKey, WebhookSecret: app.WebhookSecret, ClientID: app.ClientID, ClientSecret: app.ClientSecret,
				WebURL: site.Web, V3URL: site.V3, V4URL: site.V4,
			}
			if err := credentials.Save(settings.DataDir); err != nil {
				return err
			}
			fmt.Fprintf(console, "The App is registered, and its credentials are in %s. Install it at\n\n    %s/installations/new\n\n", settings.DataDir, app.URL)
			kept <- credentials
			return nil
		},
	})

	mux := http.NewServeMux()
	mux.Handle("/", flow)
	mux.HandleFunc("GET /healthz", alive)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusServiceUnavailable)
		_ = json.NewEncoder(w).Encode(Readiness{})
	})
	answer(mux)
	fmt.Fprintf(console, "Heed has no GitHub App yet. Open this link to set it up, and show it to nobody:\n\n    %s\n\n", flow.Link())
	select {
	case credentials := <-kept:
		return credentials, nil
	case <-ctx.Done():
		return Credentials{}, nil
	}
}

// checkStorage finds a wrong folder or database before there is an App to lose by it.
func checkStorage(ctx context.Context, opts Options) error {
	dir := opts.Settings.DataDir
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(dir, "probe"); err == nil {
			err = os.Remove(probe)
		}
	}
	if err != nil {
		return fmt.Errorf("HEED_DATA_DIR cannot hold the App's credentials: %w", err)
	}
	db, err := store.Open(ctx, store.Options{URL: opts.Settings.DatabaseURL, Dir: dir, Log: opts.Log})
	if err != nil {
		return err
	}
	return db.Close()
}
