uniform vec3 position;
uniform vec4 turn;

in vec3 vertex;
in vec3 vertex_normal;
in vec2 vertex_uv;

centroid out vec3 p;
centroid out vec3 smooth_normal;
out vec2 uv;

void main() {
    p = position + rotate(turn, vertex);
    smooth_normal = rotate(turn, vertex_normal);
    uv = vertex_uv;
    gl_Position = view_projection * vec4(p, 1.0);
}
