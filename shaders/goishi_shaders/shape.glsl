// A stone's true shape, in its own frame. `shape` holds the cap's radius and offset, the core's radius and the
// bevel's. `rim` holds the conic, the cosine at which the cap ends, and whether the base is flat.

// Where the normal has this cosine from the axis, a smooth rim's core lies this far from its tip.
// conic: the tip's radius and the eccentricity, as goishi_meshes.profile has them.
vec2 on_conic(vec2 normal, vec2 conic) {
    float q = sqrt(max(1.0 - conic.y * conic.y * normal.y * normal.y, 1e-7)), z = conic.x * normal.y / q;
    return vec2(-z * normal.y / (q + normal.x), z);
}

// The outward normal nearest to a point, and the distance along it.
vec4 surface_near(vec4 shape, vec4 rim, vec3 p) {
    float rho = length(p.xy) + 1e-6;
    bool under = rim.w > 0.0 && p.z < 0.0;
    vec2 from_cap = vec2(rho, abs(p.z) + shape.y), from_rim = vec2(rho - shape.z, abs(p.z));
    if (under) from_rim.x = max(from_rim.x, 0.0);
    bool on_cap = !under && from_cap.y > rim.z * length(from_cap);
    vec2 from = on_cap ? from_cap : from_rim;
    float size = length(from) + 1e-6;
    vec2 normal = from / size;
#ifdef SMOOTH_RIMS
    if (rim.x > 0.0 && !on_cap) {
        // Bisect for the normal that passes through the point.
        float cosine = 0.5 * rim.z, stride = cosine;
        for (int i = 0; i < 10; i++) {
            normal = vec2(sqrt(1.0 - cosine * cosine), cosine);
            from = from_rim - on_conic(normal, rim.xy);
            stride *= 0.5;
            cosine += from.y * normal.x > from.x * normal.y ? stride : -stride;
        }
        size = dot(from, normal);
    }
#endif
    return vec4(p.xy * (normal.x / rho), p.z < 0.0 ? -normal.y : normal.y, size - (on_cap ? shape.x : shape.w));
}

// How far along a ray it is nearest to the surface, or deepest within. `from` is its point nearest the centre.
// The stone is convex, so the distance along the ray has one minimum, which bisection finds.
float nearest_along(vec4 shape, vec4 rim, float radius, vec3 from, vec3 along, int steps) {
    float nearest = 0.0, stride = 0.5 * radius;
    for (int i = 0; i < steps; i++) {
        // Only the sign of the normal along the ray is needed, which spares its roots and divisions.
#ifdef SMOOTH_RIMS
        float rising = dot(surface_near(shape, rim, from + nearest * along).xyz, along);
#else
        vec3 p = from + nearest * along;
        float rho = length(p.xy), height = abs(p.z) + shape.y;
        bool under = rim.w > 0.0 && p.z < 0.0;
        bool on_cap = !under && height * height > rim.z * rim.z * (rho * rho + height * height);
        float outwards = on_cap ? rho : under ? max(rho - shape.z, 0.0) : rho - shape.z;
        float upwards = !on_cap ? p.z : p.z < 0.0 ? -height : height;
        float rising = outwards * dot(p.xy, along.xy) + upwards * rho * along.z;
#endif
        nearest += rising > 0.0 ? -stride : stride;
        stride *= 0.5;
    }
    return nearest;
}

// How far along the same ray it enters, by Newton's method from outside. One that misses stops at `nearest`.
float entry_along(vec4 shape, vec4 rim, float radius, vec3 from, vec3 along, float nearest, int steps) {
    float t = -radius;
    for (int i = 0; i < steps; i++) {
        vec4 near = surface_near(shape, rim, from + t * along);
        t = min(t - near.w / min(dot(near.xyz, along), -1e-3), nearest);
    }
    return t;
}
