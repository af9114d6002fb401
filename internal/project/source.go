package project

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hookd/hookd/internal/repourl"
)

// sourceRule is one entry of sourceRepos.
type sourceRule struct {
	deny bool
	// written matches a URL with the entry's own transport.
	written pattern
	// anyTransport keeps a denied repository from coming back under another scheme, user or host alias.
	anyTransport patterns
}

func (c *compiler) source(field, text string) sourceRule {
	text, deny := strings.CutPrefix(strings.TrimSpace(text), "!")
	if text == "*" {
		text = "**"
	}
	compile := func(field, text string) pattern {
		return c.separatedGlob(field, ipv6Literal.ReplaceAllString(text, `\[$1\]`), '/')
	}
	where := splitAddress(text)
	rule := sourceRule{deny: deny, written: compile(field, where.String())}
	// "!http://**" and "!http://host/**" ban a transport, not the repositories.
	if deny && strings.Trim(where.host, "*") != "" && where.scheme != "http" && where.scheme != "git" {
		for _, identity := range where.identities(text) {
			rule.anyTransport = append(rule.anyTransport, compile(field, identity))
		}
	}
	return rule
}

// ErrUnlisted is why a project refuses a repository that it neither lists nor denies.
var ErrUnlisted = errors.New("nothing in spec.sourceRepos matches it")

// PermitsSource reports whether the project's Applications may read a git, Helm or OCI repository.
func (r *Rules) PermitsSource(repoURL string) error {
	refusal := func(why error) error {
		return fmt.Errorf("repository %s is not permitted in project %s: %w", repourl.Redact(repoURL), r.name, why)
	}
	withoutQuery := repoURL
	if i := strings.IndexAny(repoURL, "?#"); i >= 0 {
		withoutQuery = repoURL[:i]
	}
	where := splitAddress(withoutQuery)
	if err := where.checkUnambiguous(withoutQuery); err != nil {
		return refusal(err)
	}
	written, allowed := where.String(), false
	for i, rule := range r.sources {
		matches := rule.written(written)
		if rule.deny && (matches || rule.anyTransport.match(where.identities(withoutQuery)...)) {
			return refusal(fmt.Errorf("spec.sourceRepos[%d] denies it", i))
		}
		// As in Argo CD, a denial permits everything else.
		allowed = allowed || matches || rule.deny
	}
	if !allowed {
		return refusal(ErrUnlisted)
	}
	return nil
}

// PermitsSourceOr is PermitsSource that also takes the repositories whose Secrets name the project.
// They count as entries of sourceRepos, so a denial there still holds.
func (r *Rules) PermitsSourceOr(repoURL string, scoped []string) error {
	err := r.PermitsSource(repoURL)
	if errors.Is(err, ErrUnlisted) && slices.ContainsFunc(scoped, func(entry string) bool { return lists(entry, repoURL) }) {
		return nil
	}
	return err
}

func lists(entry, repoURL string) bool {
	var c compiler
	alone := Rules{sources: []sourceRule{c.source("", entry)}}
	// A denial would permit everything else.
	return c.err == nil && !alone.sources[0].deny && alone.PermitsSource(repoURL) == nil
}

// address is a repository's URL, or a pattern for some, without the parts that do not change what it names.
// Patterns are not valid URLs, so net/url cannot do this.
type address struct {
	scheme, user, host, port string
	path                     []string
}

var (
	addressParts = regexp.MustCompile(`(?s)^(?:([^/]*)://)?(?:([^/]*)@)?(\[[^\]/]*:[^\]/]*\]|[^/:]*)(:?)(.*)$`)
	leadingPort  = regexp.MustCompile(`^(?:0*([0-9]+)|(\*))(/|$)`)
	ipv6Literal  = regexp.MustCompile(`\[([0-9a-f.]*:[0-9a-f:.]+)\]`) // not a character class
	gitSuffix    = regexp.MustCompile(`(?:/|\.git)+$`)
	defaultPorts = map[string]string{"http": "80", "https": "443", "oci": "443", "": "443", "ssh": "22", "git": "9418"}
)

func splitAddress(text string) address {
	parts := addressParts.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	a := address{scheme: parts[1], user: parts[2], host: strings.TrimRight(parts[3], ".")}
	hasColon, path := parts[4] != "", parts[5]
	port := leadingPort.FindStringSubmatch(path)
	switch {
	case a.scheme == "" && (a.user != "" || hasColon && port == nil):
		a.scheme = "ssh" // user@host:path, which has no place for a port
	case hasColon && port != nil:
		a.port, path = port[1]+port[2], path[len(port[0]):]
	}
	if a.port == defaultPorts[a.scheme] {
		a.port = ""
	}
	if a.scheme != "ssh" {
		a.user = ""
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		path = strings.ToLower(decoded)
	}
	a.path = strings.FieldsFunc(gitSuffix.ReplaceAllString(path, ""), func(r rune) bool { return r == '/' })
	return a
}

// String writes SSH addresses without a scheme, as Argo CD does, so that patterns match the same text.
func (a address) String() string {
	switch {
	case a.user != "":
		return a.user + "@" + a.hostAndPath(a.port)
	case a.scheme == "" || a.scheme == "ssh":
		return a.hostAndPath(a.port)
	}
	return a.scheme + "://" + a.hostAndPath(a.port)
}

func (a address) hostAndPath(port string) string {
	host := a.host
	if port != "" {
		host += ":" + port
	}
	return strings.Join(append([]string{host}, a.path...), "/")
}

// identities are the names of the repository that hold whatever the transport.
func (a address) identities(text string) []string {
	port := a.port
	if a.scheme == "ssh" || a.scheme == "git" {
		port = ""
	}
	names := []string{a.hostAndPath(port)}
	if key, err := repourl.Key(text); err == nil {
		names = append(names, gitSuffix.ReplaceAllString(key, ""))
	}
	return names
}

// checkUnambiguous refuses a URL that a client or server could read as another repository than the patterns do.
func (a address) checkUnambiguous(text string) error {
	odd := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	// A percent sign that is left after decoding is malformed or was encoded twice.
	misleading := func(segment string) bool {
		name, _, _ := strings.Cut(segment, ";")
		return name == "." || name == ".." || strings.Contains(segment, "%") || strings.ContainsFunc(segment, odd)
	}
	switch {
	case strings.ContainsFunc(text, odd) || slices.ContainsFunc(a.path, misleading):
		return errors.New("its URL has a . or .. segment, a backslash, a control character or a stray percent sign")
	case strings.Contains(a.user, ":"):
		return errors.New("an SSH URL cannot hold a password")
	case a.host == "" || strings.ContainsFunc(a.host, func(r rune) bool { return r == '%' || r > unicode.MaxASCII }):
		return errors.New("its URL has no plain ASCII host name")
	}
	return nil
}
