package kustomize

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"

	"kustz-valtrace/shared/source"
)

const defaultFile = "kustomization.yaml"

// standIns lays the files that exist for one build alone over the real ones.
type standIns struct {
	builder *Builder
	// kustomizations holds, by name, one rewritten text for each visit to a folder, in order.
	kustomizations map[string][][]byte
	// files are in every folder.
	files map[string][]byte
	// interruption fails every read, which is the only way to stop kustomize.
	interruption func() error
	// hasInput says that the folder's own kustomization is not part of the build.
	hasInput bool
}

// add returns the entry by which a kustomization can name some data.
func (s standIns) add(data []byte) string {
	name := ".stand-in-" + strconv.Itoa(len(s.files))
	s.files[name] = data
	return name
}

func (s standIns) addKustomization(name string, k types.Kustomization) {
	// kustomize refuses a kustomization from which all was left out. This field changes nothing.
	k.MetaData = &types.ObjectMeta{Name: "kustomization"}
	data, _ := json.Marshal(k) // it has come from JSON
	s.kustomizations[name] = append(s.kustomizations[name], data)
}

func (s standIns) Locate(name string) Place {
	if _, isFile := s.files[path.Base(name)]; isFile || s.kustomizations[name] != nil {
		return Place{Name: name}
	}
	if s.kustomizations[path.Join(name, defaultFile)] != nil {
		return Place{Name: name, IsDir: true}
	}
	if s.hasInput && IsFile(name) && s.kustomizations[path.Join(path.Dir(name), defaultFile)] != nil {
		return missing(name)
	}
	return s.builder.locate(name)
}

func (s standIns) Read(name string) (*source.File, error) {
	if err := s.interruption(); err != nil {
		return nil, err
	}
	if data, ok := s.files[path.Base(name)]; ok {
		return &source.File{Data: data}, nil
	}
	if visits := s.kustomizations[name]; visits != nil {
		s.kustomizations[name] = slices.Concat(visits[1:], visits[:1])
		return &source.File{Data: visits[0]}, nil
	}
	if found := s.Locate(name); found.Err != nil || found.IsDir {
		return nil, fs.ErrNotExist
	}
	return s.builder.files.Read(name)
}
