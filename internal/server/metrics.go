package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"heed/internal/github"
)

// metrics name no repository and no person: /metrics asks for no token.
type metrics struct {
	server     *Server
	haltDelay  prometheus.Histogram
	calls      *prometheus.CounterVec
	remaining  *prometheus.GaugeVec
	deliveries *prometheus.CounterVec
}

func newMetrics(server *Server) *metrics {
	return &metrics{
		server: server,
		haltDelay: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "heed_halt_delay_seconds", Help: "From an act that halts to its label. GitHub gives the act's time in whole seconds.",
			Buckets: []float64{1, 2, 5, 10, 30, 60, 120, 300, 900, 3600},
		}),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "heed_github_calls_total", Help: "Calls to GitHub. Status 0 is no answer, and 304 costs no quota.",
		}, []string{"kind", "status"}),
		remaining: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "heed_github_rate_remaining", Help: "What is left of an installation's hourly quota.",
		}, []string{"installation"}),
		deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "heed_webhook_deliveries_total", Help: "Webhooks, by the status of their answer.",
		}, []string{"code"}),
	}
}

func (m *metrics) handler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.haltDelay, m.calls, m.remaining, m.deliveries,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
}

func (m *metrics) counting(hook http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.deliveries, hook)
}

func (m *metrics) halted(delay time.Duration) { m.haltDelay.Observe(delay.Seconds()) }

func (m *metrics) call(call github.Call) {
	kind := "read"
	if call.Write {
		kind = "write"
	}
	m.calls.WithLabelValues(kind, strconv.Itoa(call.Status)).Inc()
	if call.Installation != 0 && call.Remaining >= 0 {
		m.remaining.WithLabelValues(strconv.FormatInt(call.Installation, 10)).Set(float64(call.Remaining))
	}
}

// gauges are read from the database at each scrape, so every replica gives the same.
var gauges = []struct {
	desc  *prometheus.Desc
	value func(Readiness) int
}{
	{gauge("queue_due_jobs", "Jobs that are running or due."), func(r Readiness) int { return r.JobsDue }},
	{gauge("queue_oldest_age_seconds", "How long the oldest due job has waited."), func(r Readiness) int { return r.OldestJobAge }},
	{gauge("queue_failing_jobs", "Jobs that have failed and not succeeded since."), func(r Readiness) int { return r.JobsFailing }},
	{gauge("catchup_lag_seconds", "Time since the repository that is furthest behind was caught up."), func(r Readiness) int { return r.LagSeconds }},
	{gauge("catchup_behind_repos", "Repositories whose last poll stopped short."), func(r Readiness) int { return r.ReposBehind }},
	{gauge("catchup_behind_threads", "Threads whose reading a rate limit or an error has put off."), func(r Readiness) int { return r.ThreadsBehind }},
}

func gauge(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("heed_"+name, help, nil, nil)
}

func (m *metrics) Describe(descs chan<- *prometheus.Desc) {
	for _, g := range gauges {
		descs <- g.desc
	}
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	readiness, err := m.server.Readiness(ctx)
	if err != nil {
		m.server.opts.Log.Error().Err(err).Msg("the database does not answer")
		return
	}
	for _, g := range gauges {
		out <- prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, float64(g.value(readiness)))
	}
}
