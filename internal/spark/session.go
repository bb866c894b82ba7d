package spark

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/spark-connect-go/spark/client"
	"github.com/apache/spark-connect-go/spark/client/base"
	"github.com/apache/spark-connect-go/spark/client/options"
	"github.com/apache/spark-connect-go/spark/sparkerrors"
	"github.com/apache/spark-connect-go/spark/sql/types"
	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A server is what a cluster needs of Spark.
type server interface {
	// query returns the one column of text that a statement gives, in the order of the partitions.
	query(ctx context.Context, statement string) ([]string, error)
	describe(ctx context.Context, statement string) ([]types.StructField, error)
	// upload has executors fetch a file before their next task.
	upload(ctx context.Context, name string, content []byte) error
	close()
}

// A session is a server reached through Spark Connect.
//
// It works below the client's DataFrames, which have each statement analysed twice, and can neither upload a file nor
// stop a job. The protocol's message types are internal to the client, so they are found by reflection.
type session struct {
	address *Address
	id      string
	conn    *grpc.ClientConn
	client  base.SparkConnectClient
}

const service = "/spark.connect.SparkConnectService/"

// fields are those of a message, in the protocol's JSON form.
type fields = map[string]any

func fill(message proto.Message, f fields) error {
	text, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return protojson.Unmarshal(text, message)
}

// call calls a method of the client with the message that it takes.
func call[M proto.Message, R any](ctx context.Context, method func(context.Context, M) (R, error), f fields) (reply R, err error) {
	var message M
	message = message.ProtoReflect().New().Interface().(M)
	if err := fill(message, f); err != nil {
		return reply, err
	}
	return method(ctx, message)
}

func openSession(ctx context.Context, address *Address, settings map[string]string) (*session, error) {
	conn, err := address.dial()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	s := &session{address: address, id: uuid.NewString(), conn: conn}
	s.client = client.NewSparkExecutor(conn, address.headers, s.id, options.SparkClientOptions{UserAgent: address.agent, UserId: address.user})
	var pairs []fields
	for key, value := range settings {
		pairs = append(pairs, fields{"key": key, "value": value})
	}
	if _, err := call(s.authorized(ctx), s.client.Config, fields{"set": fields{"pairs": pairs}}); err != nil {
		_ = conn.Close() // nothing has been started
		return nil, s.explain(ctx, err)
	}
	return s, nil
}

func (s *session) authorized(ctx context.Context) context.Context {
	return metadata.NewOutgoingContext(ctx, s.address.headers)
}

func sqlPlan(statement string) fields {
	return fields{"root": fields{"sql": fields{"query": statement}}}
}

func (s *session) query(ctx context.Context, statement string) (lines []string, err error) {
	defer func() { err = s.explain(ctx, err) }()
	stream, err := call(ctx, s.client.ExecutePlan, sqlPlan(statement))
	if err != nil {
		return nil, err
	}
	_, result, err := stream.ToTable()
	if ctx.Err() != nil {
		s.tell("Interrupt", fields{"interruptType": "INTERRUPT_TYPE_ALL"})
	}
	if err != nil || result == nil || result.NumCols() == 0 {
		return nil, err
	}
	for _, chunk := range result.Column(0).Data().Chunks() {
		text, ok := chunk.(array.StringLike)
		if !ok {
			return nil, fmt.Errorf("the reply is %s, not text", chunk.DataType())
		}
		for i := range text.Len() {
			lines = append(lines, text.Value(i))
		}
	}
	return lines, nil
}

func (s *session) describe(ctx context.Context, statement string) ([]types.StructField, error) {
	analysis, err := call(ctx, s.client.AnalyzePlan, sqlPlan(statement))
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	return types.ConvertProtoStructFields(analysis.GetSchema().GetSchema().GetStruct().GetFields()), nil
}

// send calls a method that the client lacks, with one request or a stream of them. Its reply is of no interest.
func (s *session) send(ctx context.Context, method string, requests ...fields) error {
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("spark.connect." + method + "Request"))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(s.authorized(ctx))
	defer cancel()
	stream, err := s.conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true}, service+method)
	if err != nil {
		return err
	}
	for _, f := range requests {
		f["sessionId"], f["userContext"] = s.id, fields{"userId": s.address.user}
		message := kind.New().Interface()
		if err := fill(message, f); err != nil {
			return err
		}
		if stream.SendMsg(message) != nil {
			break // the reply says why
		}
	}
	return errors.Join(stream.CloseSend(), stream.RecvMsg(&emptypb.Empty{}))
}

// tell sends a request to clean up. It is not worth a long wait or an error, since Spark drops idle sessions itself.
func (s *session) tell(method string, request fields) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	_ = s.send(ctx, method, request)
}

func (s *session) upload(ctx context.Context, name string, content []byte) error {
	const chunkSize = 1 << 20
	var requests []fields
	for data := range slices.Chunk(content, chunkSize) {
		requests = append(requests, fields{"chunk": fields{"data": data, "crc": crc32.ChecksumIEEE(data)}})
	}
	requests[0] = fields{"beginChunk": fields{
		"name": "files/" + name, "totalBytes": len(content), "numChunks": len(requests), "initialChunk": requests[0]["chunk"],
	}}
	return s.explain(ctx, s.send(ctx, "AddArtifacts", requests...))
}

func (s *session) close() {
	s.tell("ReleaseSession", fields{})
	_ = s.conn.Close() // it fails only when it is closed already
}

// explain turns the client's error into one short line, with no token, Java stack or query plan.
func (s *session) explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	cause, ok := errors.AsType[*sparkerrors.SparkError](err)
	if !ok {
		cause = sparkerrors.FromRPCError(err)
	}
	message := s.address.redact(cause.Message)
	for _, noise := range []string{"\n\tat ", "\n\nDriver stacktrace", "SQLSTATE"} {
		message, _, _ = strings.Cut(message, noise)
	}
	message = fmt.Sprintf("%.1000q", strings.Join(strings.Fields(strings.ReplaceAll(message, `"`, "'")), " "))
	switch cause.Code {
	case codes.Unavailable:
		return fmt.Errorf("cannot reach Spark at %s: %s; check the host and port, and that a Spark Connect server runs there", s.address, message)
	case codes.Unauthenticated, codes.PermissionDenied:
		return fmt.Errorf("%s refused access: %s; check the token", s.address, message)
	}
	return fmt.Errorf("%s reports %s", s.address, message)
}
