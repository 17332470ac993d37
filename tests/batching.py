"""A frame as a stream of small pieces, to test that nothing depends on where batches end."""

from reta.data.stream import StreamSource


class Pieces:
    reading = None

    def __init__(self, frame, rows):
        self.frame, self.rows, self.schema, self.passes = frame, rows, frame.schema, 0

    def frames(self, columns):
        for piece in self.frame.select(columns).iter_slices(self.rows):
            yield piece, None
        self.passes += 1


def streamed(frame, rows):
    return StreamSource(Pieces(frame, rows))
