"""Named objects in S3 or a shared folder, with writes that hold only if nobody else wrote first."""
