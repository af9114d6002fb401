// Package server wires hookd's parts into one process and runs it. It holds no logic of its own.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/go-chi/chi/v5/middleware"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

// shutdownGrace is how long deliveries in flight get to finish.
const shutdownGrace = 5 * time.Second

// Run serves until ctx ends. It then takes no more deliveries or jobs, and lets those under way finish.
func Run(ctx context.Context, options Options, log *zap.Logger) error {
	if err := cmp.Or(options.Validate(), options.Console.validate(options.Reporting.LinkURL)); err != nil {
		return err
	}
	if err := os.MkdirAll(options.DataDir, 0o700); err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	pace(usualGCPercent)
	if options.ProfileListen == "" {
		runtime.MemProfileRate = 0
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	group, running := errgroup.WithContext(ctx)
	routes, listeners := new(routes), &listeners{group: group, log: log}
	stopServing := func() {
		routes.drain()
		listeners.stop()
	}
	address, err := listeners.serve("--listen", options.Listen, routes.all(registry))
	if err == nil && options.Console.WebhookListen != "" {
		_, err = listeners.serve("--webhook-listen", options.Console.WebhookListen, routes.public())
	}
	if err == nil && options.ProfileListen != "" {
		_, err = listeners.serve("--profile-listen", options.ProfileListen, middleware.Profiler())
	}
	if err != nil {
		stopServing()
		return errors.Join(err, group.Wait())
	}

	p, err := openPipeline(running, options, log, registry)
	if err != nil {
		stopServing()
		if ctx.Err() != nil {
			return group.Wait()
		}
		return errors.Join(err, group.Wait())
	}
	defer p.close()
	routes.open(p)
	log.Info("serving", zap.Stringer("address", address), zap.String("namespace", options.Namespace))

	group.Go(func() error { return p.run(running) })
	<-running.Done()
	log.Info("draining")
	stopServing()
	return group.Wait()
}

// listeners are the process's HTTP servers.
type listeners struct {
	group   *errgroup.Group
	log     *zap.Logger
	servers []*http.Server
}

func (l *listeners) serve(flag, address string, handler http.Handler) (net.Addr, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: zap.NewStdLog(l.log),
	}
	l.servers = append(l.servers, server)
	l.group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	return listener.Addr(), nil
}

func (l *listeners) stop() {
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	var stopping sync.WaitGroup
	for _, server := range l.servers {
		stopping.Go(func() {
			if server.Shutdown(grace) != nil {
				_ = server.Close() // the process is about to end
			}
		})
	}
	stopping.Wait()
}
