// The four walls of the room, one for each instance.

uniform float half_room;

in vec2 corner;

out vec3 p;
flat out vec2 outwards;

void main() {
    outwards = vec2(gl_InstanceID % 2, 1 - gl_InstanceID % 2) * (gl_InstanceID < 2 ? 1.0 : -1.0);
    // They are so high that no camera sees over them, and reach below the joints between the mats.
    p = vec3(half_room * (outwards + corner.x * vec2(outwards.y, -outwards.x)), board.w - 2.0 + (corner.y + 1.0) * 1e4);
    gl_Position = view_projection * vec4(p, 1.0);
}
