package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"heed/internal/protocol"
)

// InClone reads the policy that a clone's own file sets. With an error, it is the default one.
func InClone(root *os.Root) (protocol.Policy, error) {
	file, err := root.Open(Path)
	if errors.Is(err, fs.ErrNotExist) {
		return protocol.DefaultPolicy(), nil
	}
	if err != nil {
		return protocol.DefaultPolicy(), err
	}
	defer file.Close()
	text, unread := io.ReadAll(io.LimitReader(file, MaxSize+1))
	loaded, err := Load(nil, text)
	if err = errors.Join(unread, err); err != nil {
		return protocol.DefaultPolicy(), err
	}
	return loaded.Policy, nil
}

// AgentName spells a name as the roster does, and refuses one that the roster would.
func AgentName(given string) (string, error) {
	name := strings.ToLower(strings.TrimPrefix(strings.TrimSpace(given), "@"))
	if !regexp.MustCompile(`^` + account + `$`).MatchString(name) {
		return "", fmt.Errorf("%q is not a name for an agent; %s", given, agentNameFix)
	}
	return name, nil
}
