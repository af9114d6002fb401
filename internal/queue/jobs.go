package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Job asks for a look at one app. It carries names only: the handler reads the current state.
type Job struct {
	App      string `json:"app"` // the ID of an Application or ApplicationSet
	Delivery string `json:"delivery,omitempty"`
	// Bulk puts the job in a lane of its own, where it holds up no other kind.
	Bulk bool `json:"bulk,omitempty"`
}

// mergedWith returns the one job that stands for j and a later one.
func (j Job) mergedWith(later Job) Job {
	return Job{App: j.App, Delivery: cmp.Or(later.Delivery, j.Delivery), Bulk: j.Bulk && later.Bulk}
}

type lane int

const (
	normalLane lane = iota
	bulkLane
	laneCount
)

func (l lane) String() string {
	if l == bulkLane {
		return "bulk"
	}
	return "normal"
}

func (j Job) lane() lane {
	if j.Bulk {
		return bulkLane
	}
	return normalLane
}

// jobMessage is a job in a stream.
type jobMessage struct {
	Job
	// Sender identifies the process, and Ticket counts its messages.
	Sender string `json:"sender"`
	Ticket uint64 `json:"ticket"`
}

// Enqueue makes sure that a run of the job's app starts after this call. It never blocks.
// Jobs for an app that is already waiting merge: the latest delivery and the faster lane win.
func (q *Queue) Enqueue(job Job) { q.jobs.add(job) }

// EnqueueAfter calls Enqueue after a delay. An app has one timer: the one that is due first.
func (q *Queue) EnqueueAfter(job Job, delay time.Duration) { q.jobs.addAfter(job, delay) }

// HasBacklog reports whether bulk jobs are waiting for their turn.
func (q *Queue) HasBacklog() bool { return q.jobs.isBehind(bulkLane) }

// publishJobs moves jobs from the table to the streams. It waits for no acknowledgement,
// since the table keeps each job until it runs and sends again what went missing.
func (q *Queue) publishJobs(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-q.jobs.unsent:
		}
		s, err := q.link.await(ctx)
		if err != nil {
			return
		}
		for _, message := range q.jobs.takeOutbox() {
			if err := q.publishJob(message); err != nil {
				s.end(fmt.Errorf("publish job: %w", err))
				break
			}
		}
	}
}

func (q *Queue) publishJob(message jobMessage) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return q.link.conn.Publish(q.streams.jobSubject(message.Job), data)
}
