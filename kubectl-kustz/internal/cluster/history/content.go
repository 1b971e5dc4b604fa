package history

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"kustz-valtrace/shared/diag"
	"kustz-valtrace/shared/kube/client"
	"kustz-valtrace/shared/kube/manifest"
)

const (
	secretType = "kustz/revision"
	// partSize leaves room below the megabyte that a Secret can hold.
	partSize = 900 << 10
	// maxContent stops a damaged Secret from filling the memory.
	maxContent = 256 << 20
)

// Content is all that it takes to apply a revision again without its files.
type Content struct {
	// Objects are as they were built.
	Objects []manifest.Object `json:"objects"`
	// Ordered says that the objects go in waves, and Protect that they are kept from other owners.
	Ordered bool `json:"ordered,omitempty"`
	Protect bool `json:"protect,omitempty"`
	// Keep names what must not be pruned, and Scaled the workloads whose count is another tool's, as KIND/NAME.
	Keep   []string `json:"keep,omitempty"`
	Scaled []string `json:"scaled,omitempty"`
	// Left names what the app no longer had, and this revision did not prune.
	Left []string `json:"left,omitempty"`
	// Hidden holds the values outside Secrets that reports mask, perhaps for a reason that only the files show.
	Hidden []string `json:"hidden,omitempty"`
}

// Pack compresses the content, and cuts it into parts that each fit a Secret.
func (c Content) Pack() ([][]byte, error) {
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	if err := json.NewEncoder(zipper).Encode(c); err != nil {
		return nil, err
	}
	err := zipper.Close()
	return slices.Collect(slices.Chunk(packed.Bytes(), partSize)), err
}

func unpack(packed []byte) (c Content, err error) {
	unzipper, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return c, err
	}
	text, err := io.ReadAll(io.LimitReader(unzipper, maxContent))
	if err != nil {
		return c, err
	}
	err = kubejson.Unmarshal(text, &c) // which keeps whole numbers whole
	return c, err
}

// IsPart reports whether an object is one of the Secrets that hold a revision.
func IsPart(object manifest.Object) bool {
	return object.Text("kind") == "Secret" && object.Text("type") == secretType
}

// PartName starts with the numbers, because an app's name may end in anything. Parts count from 0.
func (j *Journal) PartName(number, part int) string {
	if part == 0 {
		return fmt.Sprintf("revision-%d.%s", number, j.name)
	}
	return fmt.Sprintf("revision-%d-%d.%s", number, part+1, j.name)
}

// Store writes the parts of a revision, and returns how many of them may exist.
func (j *Journal) Store(ctx context.Context, number int, parts [][]byte) (int, error) {
	for i, part := range parts {
		if err := j.storePart(ctx, j.PartName(number, i), part, nil); apierrors.IsForbidden(err) {
			return i, err
		} else if err != nil {
			return i + 1, err
		}
	}
	return len(parts), nil
}

// CanStore asks by a dry run whether the server would take a revision.
func (j *Journal) CanStore(ctx context.Context, number int) bool {
	return j.storePart(ctx, j.PartName(number, 0), []byte{}, []string{metav1.DryRunAll}) == nil
}

// storePart makes a Secret that belongs to the inventory, so that the cluster deletes it with that.
func (j *Journal) storePart(ctx context.Context, name string, part []byte, dryRun []string) error {
	j.mu.Lock()
	owner := metav1.OwnerReference{
		APIVersion: "v1", Kind: "ConfigMap", Name: j.name, UID: types.UID(j.inventory.Text("metadata", "uid")),
	}
	j.mu.Unlock()
	body, _ := json.Marshal(manifest.Object{ // strings and bytes
		"apiVersion": "v1",
		"kind":       "Secret",
		"metadata":   metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{owner}},
		"type":       secretType,
		"data":       map[string][]byte{"version": []byte(strconv.Itoa(version)), "content": part},
	})
	return client.WithRetries(ctx, func() error {
		options := metav1.PatchOptions{FieldManager: fieldManager, Force: new(true), DryRun: dryRun}
		_, err := j.client.In(coreKind("secrets"), j.namespace).Patch(ctx, name, types.ApplyPatchType, body, options)
		return err
	})
}

// Load reads the content of a revision. No error quotes any of it.
func (j *Journal) Load(ctx context.Context, r Revision) (Content, error) {
	lost := func(why string) (Content, error) {
		return Content{}, diag.Errorf(diag.Origin{}, "revision %d cannot be restored: %s", r.Number, why).
			Under("history", "").Fix("choose another with --to; kubectl kustz history lists them")
	}
	if !r.Stored {
		return lost("its objects were not stored")
	}
	var packed []byte
	for i := range r.Parts {
		name := j.PartName(r.Number, i)
		part, err := j.client.Get(ctx, coreKind("secrets"), j.namespace, name)
		switch found, _ := strconv.Atoi(string(dataOf(part, "version"))); {
		case err != nil:
			return Content{}, err
		case part == nil:
			return lost("Secret/" + name + " is gone")
		case found > version:
			return Content{}, NewerRelease("Secret/"+name, found, version)
		}
		packed = append(packed, dataOf(part, "content")...)
	}
	content, err := unpack(packed)
	if err != nil {
		return lost("Secret/" + j.PartName(r.Number, 0) + " is damaged")
	}
	return content, nil
}

func dataOf(secret manifest.Object, key string) []byte {
	data, _ := base64.StdEncoding.DecodeString(secret.Text("data", key)) // the server has encoded it
	return data
}

// Remove deletes the content of a revision.
func (j *Journal) Remove(ctx context.Context, r Revision) error {
	for i := range r.Parts {
		err := client.WithRetries(ctx, func() error {
			return j.client.In(coreKind("secrets"), j.namespace).Delete(ctx, j.PartName(r.Number, i), metav1.DeleteOptions{})
		})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
