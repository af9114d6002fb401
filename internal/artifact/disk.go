package artifact

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"go.uber.org/zap"
)

const (
	entrySuffix   = ".artifact"
	partialSuffix = ".partial"
)

// diskCache keeps one file per key, dropping the least recently used when they grow past a limit.
// A file is a line with the digest and revision, then the data. Reads check the
// digest, so a torn write or a damaged disk costs only a download.
type diskCache struct {
	dir   string
	limit int64
	log   *zap.Logger

	mu    sync.Mutex
	sizes *simplelru.LRU[string, int64]
	total int64
}

func openDiskCache(dir string, limit int64, log *zap.Logger) (*diskCache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), partialSuffix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		} else if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), entrySuffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	c := &diskCache{dir: dir, limit: limit, log: log}
	c.sizes, _ = simplelru.NewLRU[string, int64](math.MaxInt, nil) // fails only for a size below one
	for _, file := range files {
		c.account(strings.TrimSuffix(file.Name(), entrySuffix), file.Size())
	}
	return c, nil
}

func (c *diskCache) path(key string) string { return filepath.Join(c.dir, key+entrySuffix) }

// get returns nil unless key holds sound content with the wanted digest ("" for any).
func (c *diskCache) get(key, wanted string) *Artifact {
	content, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil
	}
	header, data, _ := bytes.Cut(content, []byte("\n"))
	digest, revision, _ := strings.Cut(string(header), " ")
	if (wanted != "" && digest != wanted) || digest != digestOf(data) {
		return nil
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // carries the order of use over a restart
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sizes.Get(key)
	return &Artifact{Revision: revision, Digest: digest, Data: data}
}

// put only logs a failure: a full disk must not stop a deployment.
func (c *diskCache) put(key string, artifact *Artifact) {
	if err := c.write(key, artifact); err != nil {
		c.log.Warn("could not cache an artifact", zap.Error(err))
	}
}

func (c *diskCache) write(key string, artifact *Artifact) error {
	header := fmt.Sprintf("%s %s\n", artifact.Digest, artifact.Revision)
	size := int64(len(header) + len(artifact.Data))
	if size > c.limit {
		return fmt.Errorf("its %d bytes exceed the whole cache", size)
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(c.dir, "*"+partialSuffix)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, headerErr := file.WriteString(header)
	_, dataErr := file.Write(artifact.Data)
	if err := errors.Join(headerErr, dataErr, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), c.path(key)); err != nil {
		return err
	}
	c.account(key, size)
	return nil
}

// account records a file and removes others until all fit.
func (c *diskCache) account(key string, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	replaced, _ := c.sizes.Peek(key)
	c.sizes.Add(key, size)
	c.total += size - replaced
	for c.total > c.limit {
		oldest, freed, _ := c.sizes.RemoveOldest()
		c.total -= freed
		_ = os.Remove(c.path(oldest))
	}
}
