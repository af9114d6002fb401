package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/hookd/hookd/internal/artifact"
	"github.com/hookd/hookd/internal/git"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/render/source"
)

// One answer covers at most this much, or else a single file.
const (
	maxBatchFiles = 500
	maxBatchBytes = 1 << 20
)

// host is the parent's side of one render. It remembers what
// remotes answered, so that the job can start again in another child.
type host struct {
	request Request
	inputs  Inputs

	job       job
	archives  [][]byte
	revisions []string
	trees     []*git.Tree
	remotes   map[remoteKey]reply

	// causes are the errors that the child was told of, and may have got around.
	causes []error
	// fatal fails the render whatever the child makes of it.
	fatal error
}

type remoteKey struct {
	op  operation
	ref artifact.Ref
}

type reply struct {
	answer
	blobs [][]byte
}

func newHost(request Request, inputs Inputs) *host {
	return &host{
		request:   request,
		inputs:    inputs,
		job:       job{App: request.App, Project: request.Project, Namespace: request.Namespace, KustomizeLoadsAnywhere: request.KustomizeLoadsAnywhere},
		archives:  make([][]byte, len(request.Sources)),
		revisions: make([]string, len(request.Sources)),
		remotes:   map[remoteKey]reply{},
	}
}

// resolve fetches the sources, before any child is involved.
func (h *host) resolve(ctx context.Context) error {
	count := len(h.request.Sources)
	if count == 0 {
		return errors.New("the application has no source")
	}
	// Going on after a failure lets a push to any of the sources wake the app.
	var first error
	for i := range count {
		if err := h.resolveSource(ctx, i); err != nil && first == nil {
			first = source.Blame(err, i, count)
		}
	}
	return first
}

func (h *host) resolveSource(ctx context.Context, i int) error {
	spec := h.request.Sources[i]
	revision, tagPrefix := spec.TargetRevision, spec.TagPrefix
	if i < len(h.request.Revisions) {
		revision = cmp.Or(h.request.Revisions[i], revision)
	}
	h.job.Sources = append(h.job.Sources, jobSource{Spec: spec, Tree: len(h.trees)})
	switch {
	case spec.Plugin != nil:
		return UnsupportedError{Field: "plugin"}
	case source.IsArtifact(spec) && tagPrefix != "":
		return UnsupportedError{Field: "tagPrefix on a chart or OCI source"}
	case source.IsArtifact(spec):
		ref := artifact.Ref{RepoURL: spec.RepoURL, Chart: spec.Chart, Version: revision, Project: h.request.Project}
		ref.PassCredentials = spec.Helm != nil && spec.Helm.PassCredentials
		found, err := h.inputs.Artifact(ctx, ref)
		if err == nil {
			h.revisions[i], h.archives[i] = found.Revision, found.Data
		}
		return err
	}
	tree, err := h.inputs.Git(ctx, spec.RepoURL, revision, tagPrefix)
	if err == nil {
		h.revisions[i], h.trees = tree.Commit(), append(h.trees, tree)
	}
	return err
}

// needsRemote reports whether answering q starts a request to something outside hookd.
func (h *host) needsRemote(q question) bool {
	_, known := h.remotes[remoteKey{q.Op, q.Remote}]
	return !known && (q.Op == opGit || q.Op == opArtifact || q.Op == opCapabilities)
}

func (h *host) answer(ctx context.Context, q question) reply {
	var r reply
	switch {
	case q.Op == opNotify:
	case q.Op == opGit || q.Op == opArtifact || q.Op == opCapabilities:
		r = h.answerRemote(ctx, remoteKey{q.Op, q.Remote})
	case q.Op == opRevision && q.Source >= 0 && q.Source < len(h.revisions):
		r.Revision = h.revisions[q.Source]
		if s := h.job.Sources[q.Source]; !source.IsArtifact(s.Spec) {
			h.trees[s.Tree].DependOnCommit()
		}
	case q.Op != opRevision && q.Tree >= 0 && q.Tree < len(h.trees):
		r = h.answerFiles(h.trees[q.Tree], q)
	default:
		h.fatal = errors.New("the renderer asked for something that it was not given")
	}
	if h.fatal != nil {
		return reply{answer: answer{Abandon: true}}
	}
	return r
}

func (h *host) answerRemote(ctx context.Context, key remoteKey) reply {
	r, known := h.remotes[key]
	if known {
		return r
	}
	if len(h.remotes) >= maxRemotes {
		h.fatal = fmt.Errorf("the render refers to more than the limit of %d remote bases, charts and files", maxRemotes)
		return r
	}
	r, err := h.callRemote(ctx, key)
	if err != nil {
		r.Err, h.causes = err.Error(), append(h.causes, err)
	}
	if outage.Is(err) {
		h.fatal = err
	}
	h.remotes[key] = r
	return r
}

func (h *host) callRemote(ctx context.Context, key remoteKey) (r reply, err error) {
	switch key.op {
	case opGit:
		tree, err := h.inputs.Git(ctx, key.ref.RepoURL, key.ref.Version, "")
		if err == nil {
			r.Tree, h.trees = len(h.trees), append(h.trees, tree)
		}
		return r, err
	case opArtifact:
		key.ref.Project = h.request.Project
		found, err := h.inputs.Artifact(ctx, key.ref)
		if err == nil {
			r.blobs = [][]byte{found.Data}
		}
		return r, err
	default:
		if h.request.Capabilities != nil {
			r.Capabilities, err = h.request.Capabilities(ctx)
		}
		return r, err
	}
}

func (h *host) answerFiles(tree *git.Tree, q question) reply {
	var r reply
	size := 0
	for _, name := range q.Names {
		file, data, err := inspect(tree, q.Op, name)
		if err != nil {
			file = describeFailure(err)
		}
		r.Files, r.blobs = append(r.Files, file), append(r.blobs, data)
		size += len(data)
		if h.fatal = tree.Err(); h.fatal != nil || size > maxBatchBytes {
			break
		}
	}
	return r
}

func inspect(tree *git.Tree, op operation, name string) (file fileAnswer, data []byte, err error) {
	found, err := tree.Find(name)
	if err != nil {
		return file, nil, err
	}
	file.IsDir, file.RealPath = found.IsDir(), found.RealPath()
	if op == opRead && !file.IsDir {
		data, err = found.Content()
	}
	if op == opList {
		var entries []fs.DirEntry
		entries, err = found.List()
		for _, entry := range entries {
			file.Entries = append(file.Entries, entryAnswer{entry.Name(), entry.Type()})
		}
	}
	return file, data, err
}

func describeFailure(err error) fileAnswer {
	// The child adds the path again.
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return fileAnswer{Absent: errors.Is(err, fs.ErrNotExist), Err: err.Error()}
}

// result turns the child's outcome into the caller's.
func (h *host) result(o outcome, objects [][]byte) (Result, error) {
	result := Result{Types: o.Types}
	for _, tree := range h.trees {
		h.fatal = cmp.Or(h.fatal, tree.Err())
	}
	switch {
	case h.fatal != nil:
		return result, h.fatal
	case o.Unsupported != "":
		return result, childError{o.Err, []error{UnsupportedError{Field: o.Unsupported}}}
	case o.Err != "":
		return result, childError{o.Err, slices.Clone(h.causes)}
	case len(o.Files) != len(objects):
		return result, errors.New("the renderer's result is incomplete")
	}
	result.Volatile, result.Manifests = o.Volatile, make([]Manifest, len(objects))
	for i, object := range objects {
		result.Manifests[i] = Manifest{JSON: object, File: o.Files[i]}
	}
	return result, nil
}

// childError is a child's message, joined again to the errors that could not cross the pipe.
type childError struct {
	message string
	causes  []error
}

func (e childError) Error() string   { return e.message }
func (e childError) Unwrap() []error { return e.causes }
