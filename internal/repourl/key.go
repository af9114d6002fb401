package repourl

import (
	"net"
	"slices"
	"strconv"
	"strings"
)

const azureHost = "dev.azure.com"

// hostAliases maps the other names of a public git host to its main one.
var hostAliases = map[string]string{
	"www.github.com":       "github.com",
	"ssh.github.com":       "github.com",
	"www.gitlab.com":       "gitlab.com",
	"altssh.gitlab.com":    "gitlab.com",
	"www.bitbucket.org":    "bitbucket.org",
	"altssh.bitbucket.org": "bitbucket.org",
}

// Key returns what every spelling of a repository's URL has in common, such as
// "github.com/acme/shop". It is for matching pushes with apps, never for fetching.
//
// A non-default HTTP port is part of the key, since it names another server. An SSH
// or git port is not: it says nothing about which web server fronts the repository.
func Key(rawURL string) (string, error) {
	l, err := parse(rawURL)
	if err != nil {
		return "", err
	}
	host := strings.TrimSuffix(l.host, ".")
	if main, ok := hostAliases[host]; ok {
		host = main
	}
	path := segments(l.path)
	if azure, ok := azurePath(host, path); ok {
		host, path = azureHost, azure
	}
	path = withoutImpliedAzureProject(path)
	if l.overHTTP() {
		path = withoutBitbucketPrefix(host, path)
	}
	return strings.Join(append([]string{l.authority(host)}, path...), "/"), nil
}

func (l location) authority(host string) string {
	if l.overHTTP() && l.port != 0 && l.port != 80 && l.port != 443 {
		return net.JoinHostPort(host, strconv.Itoa(l.port))
	}
	if strings.Contains(host, ":") {
		return "[" + host + "]"
	}
	return host
}

func segments(path string) []string {
	path = strings.TrimSuffix(strings.TrimRight(strings.ToLower(path), "/"), ".git")
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// azurePath turns the SSH and visualstudio.com forms of an Azure DevOps path
// into that of dev.azure.com: organization/project/_git/repository.
func azurePath(host string, path []string) ([]string, bool) {
	if host == "ssh."+azureHost || host == "vs-ssh.visualstudio.com" {
		if len(path) != 4 || path[0] != "v3" {
			return nil, false
		}
		return []string{path[1], path[2], "_git", path[3]}, true
	}
	organization, ok := strings.CutSuffix(host, ".visualstudio.com")
	if !ok {
		return nil, false
	}
	if len(path) > 0 && path[0] == "defaultcollection" {
		path = path[1:]
	}
	return append([]string{organization}, path...), true
}

// withoutImpliedAzureProject drops a project that is named like its repository:
// Azure DevOps serves collection/shop/_git/shop as collection/_git/shop too.
func withoutImpliedAzureProject(path []string) []string {
	if n := len(path); n >= 4 && path[n-2] == "_git" && path[n-3] == path[n-1] {
		return slices.Delete(path, n-3, n-2)
	}
	return path
}

// withoutBitbucketPrefix turns Bitbucket Data Center's HTTP path, scm/project/repository,
// into its SSH path. On gitlab.com, scm would be a group like any other.
func withoutBitbucketPrefix(host string, path []string) []string {
	if len(path) == 3 && path[0] == "scm" && host != "gitlab.com" {
		return path[1:]
	}
	return path
}
